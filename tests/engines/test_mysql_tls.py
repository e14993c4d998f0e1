"""TLS to MySQL and MariaDB, on private servers that listen on loopback."""

import os
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.certificates import make_certificates
from support.servers import servers_in


@pytest.fixture(scope="module")
def certificates():
    with tempfile.TemporaryDirectory(prefix="adqlc-") as folder:
        make_certificates(folder)
        yield Path(folder)


@contextmanager
def listening(name, *options):
    """A server with the table sky.t, which `anyone` may read, and `secure` only over TLS."""
    with tempfile.TemporaryDirectory(prefix="adqlc-") as folder, socket.socket() as free:
        server = servers_in(folder)[name]
        if not server.is_installed():
            pytest.skip(f"{server.program} is not installed")
        free.bind(("127.0.0.1", 0))
        server.port = free.getsockname()[1]
        free.close()
        network = ["--skip-networking=0", "--bind-address=127.0.0.1", f"--port={server.port}"]
        server.own_options = [*server.own_options, *network, "--skip-name-resolve", *options]
        try:
            with server.start().connect() as connection:
                run = connection.cursor().execute
                run("CREATE DATABASE sky")
                run("CREATE TABLE sky.t AS SELECT 7 AS n")
                for user, needs in {"anyone": "NONE", "secure": "SSL", "known": "X509"}.items():
                    run(f"CREATE USER {user}@'127.0.0.1' IDENTIFIED BY 'word' REQUIRE {needs}")
                    run(f"GRANT SELECT ON sky.* TO {user}@'127.0.0.1'")
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="module", params=["mariadb", "mysql"])
def with_tls(request, certificates):
    files = {"ca": "ca.pem", "cert": "server.pem", "key": "server.key"}
    options = [f"--ssl-{key}={certificates / name}" for key, name in files.items()]
    with listening(request.param, *options) as server:
        yield server


@pytest.fixture(scope="module")
def without_tls():
    with listening("mariadb", "--skip-ssl") as server:
        yield server


def attempt(adqlc, server, certificates, login, parameters, status):
    parameters = parameters.replace("./", f"{certificates}{os.sep}")
    url = f"mysql://{login.replace('@', ':word@')}:{server.port}/sky?{parameters}"
    run = adqlc("run", "--db", url, "SELECT n FROM t", status=status)
    assert run.codes == (["cannot-connect"] if status else [])
    assert status or run.csv[1] == ["7"]
    return run


@pytest.mark.parametrize(
    "login, parameters, status",
    [
        ("secure@127.0.0.1", "", 0),
        ("secure@127.0.0.1", "ssl-mode=preferred", 0),
        ("secure@127.0.0.1", "ssl-mode=DISABLED", 3),
        ("anyone@127.0.0.1", "ssl-mode=DISABLED", 0),
        ("secure@127.0.0.1", "ssl-mode=REQUIRED&ssl-ca=./other.pem", 0),
        ("secure@localhost", "ssl-mode=VERIFY_CA&ssl-ca=./ca.pem", 0),
        ("secure@127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca=./other.pem", 3),
        ("secure@127.0.0.1", "ssl-mode=VERIFY_IDENTITY&ssl-ca=./ca.pem", 0),
        ("secure@localhost", "ssl-mode=VERIFY_IDENTITY&ssl-ca=./ca.pem", 3),
        ("secure@127.0.0.1", "ssl-ca=./ca.pem", 0),
        ("secure@localhost", "ssl-ca=./ca.pem", 3),
        ("known@127.0.0.1", "", 3),
        ("known@127.0.0.1", "ssl-cert=./client.pem&ssl-key=./client.key", 0),
    ],
)
def test_a_server_that_offers_tls(adqlc, with_tls, certificates, login, parameters, status):
    attempt(adqlc, with_tls, certificates, login, parameters, status)


def test_tls_is_only_preferred_by_default(adqlc, without_tls, certificates):
    attempt(adqlc, without_tls, certificates, "anyone@127.0.0.1", "", 0)


@pytest.mark.parametrize("mode", ["REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"])
def test_no_login_is_tried_without_required_tls(adqlc, without_tls, certificates, mode):
    parameters = f"ssl-mode={mode}&ssl-ca=./ca.pem"
    run = attempt(adqlc, without_tls, certificates, "nobody@127.0.0.1", parameters, 3)
    assert "SSL is required" in run.stderr and "denied" not in run.stderr


@pytest.mark.parametrize("parameters", ["ssl-mode=yes", "ssl-mode=VERIFY_CA"])
def test_a_bad_ssl_mode(adqlc, tmp_path, parameters):
    url = f"mysql://me@localhost/sky?socket={tmp_path}/none&{parameters}"
    assert adqlc("run", "--db", url, "SELECT 1", status=1).codes == ["bad-url"]
