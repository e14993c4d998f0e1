"""Certificates for servers and clients on loopback."""

import subprocess


def make_certificates(folder):
    """`ca` has signed `server`, which is for 127.0.0.1 alone, and `client`; `other` nothing."""

    def make(name, *options):
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={name}"
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(
            [*command.split(), *files, *options], cwd=folder, check=True, capture_output=True
        )

    make("ca")
    make("other")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE".split()
    make("server", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    make("client", *signed)
