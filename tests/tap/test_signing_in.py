"""Tokens, cookies and certificates reach their own service, and nothing else."""

import ssl

import pytest
from archives import survey_rows

from support.certificates import make_certificates
from support.federations import element, write_federation
from support.program import adqlc
from support.service import serving
from support.tap_doubles import FAMILIES, tap_double
from support.web import web_server

SECRET = "gt-s3cr3t.t0ken"
QUERY = "SELECT TOP 2 id FROM Closed:fp_psc"
ROWS = survey_rows(1000)


def has_signed_in(request):
    headers = request.headers
    return headers["Authorization"] == f"Bearer {SECRET}" or headers["Cookie"] == f"id={SECRET}"


@pytest.fixture
def closed():
    """A service that repeats any login which it does not know."""
    with tap_double(FAMILIES["IRSA"], ROWS) as double:

        def check(request):
            if not has_signed_in(request):
                request.reply(
                    f"who is {request.headers['Authorization']} {request.headers['Cookie']}?", 401
                )
            return not has_signed_in(request)

        double.hook = check
        yield double


def federation(path, url, **login):
    return write_federation(
        path, element("archive", element("replica", url=url, **login), name="Closed")
    )


@pytest.mark.parametrize("key", ["token", "token_file", "cookie", "cookie_file"])
def test_a_login_is_used_and_never_shown(closed, tmp_path, key):
    (tmp_path / "token_file").write_text(SECRET + "\r\n")
    (tmp_path / "cookie_file").write_text(
        f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{SECRET}\n"
    )
    value = {"token": SECRET, "cookie": f"id={SECRET}"}.get(key, str(tmp_path / key))
    env = {f"ADQLC_CLOSED_{key.upper()}": value, "ADQLC_CACHE_SECONDS": "60"}
    env["ADQLC_CACHE"] = str(tmp_path / "cache")
    archive = f"--archive=Closed={closed.url}"

    assert "ADQLC_CLOSED_TOKEN" in adqlc("run", archive, QUERY, status=3).stderr
    run = adqlc("run", archive, "--log=-,debug", "--report", tmp_path / "report", QUERY, env=env)
    adqlc("plan", archive, "-o", tmp_path / "plan.xml", QUERY, env=env)
    saved = adqlc("run", archive, "--plan", tmp_path / "plan.xml", env=env)
    assert run.stdout == saved.stdout == "id\n0\n1\n"
    written = [tmp_path / "report", tmp_path / "plan.xml", *tmp_path.glob("cache/*/*/*")]
    assert len(written) > 2 and not any(SECRET in f"{path}{path.read_text()}" for path in written)
    assert SECRET not in run.stderr
    if key.endswith("_file"):
        path = federation(tmp_path / "federation.xml", closed.url, **{key: key})
        assert adqlc("run", "--federation", path, QUERY).stdout == run.stdout


@pytest.mark.parametrize("key, value", [("TOKEN", "expired-one"), ("COOKIE", "id=expired-one")])
def test_a_login_that_the_service_repeats_is_hidden(closed, key, value):
    env = {f"ADQLC_DB_{key}": value}
    failed = adqlc("run", "--db", closed.url, "SELECT id FROM fp_psc", env=env, status=3)
    assert "***" in failed.stderr and "expired-one" not in failed.stderr


def test_a_password_that_the_service_repeats_is_hidden(closed):
    url = closed.url.replace("//", f"//me:{SECRET}@")
    assert "Basic ***" in adqlc("run", "--db", url, "SELECT id FROM fp_psc", status=3).stderr


def test_two_archives_at_one_address_keep_their_own_logins(closed):
    env = {"ADQLC_OTHER_TOKEN": "not-that-one", "ADQLC_CLOSED_TOKEN": SECRET}
    archives = [f"--archive={name}={closed.url}" for name in ("Other", "Closed")]
    assert adqlc("run", *archives, QUERY, env=env).stdout == "id\n0\n1\n"


@pytest.mark.parametrize(
    "key, value, cause",
    [
        ("TOKEN", f"{SECRET}\r\nHost: other", "not one word"),
        ("TOKEN_FILE", SECRET, "cannot be read"),
        ("TOKEN_FILE", "/dev/null", "is empty"),
        ("COOKIE", SECRET, "NAME=VALUE"),
        ("COOKIE_FILE", "/dev/null", "holds no cookie"),
        ("CERTIFICATE_FILE", SECRET, "cannot be read"),
    ],
)
def test_a_bad_login_is_refused_without_being_quoted(closed, key, value, cause):
    env = {f"ADQLC_CLOSED_{key}": value}
    failed = adqlc("run", f"--archive=Closed={closed.url}", QUERY, env=env, status=1)
    assert failed.codes == ["bad-login"] and cause in failed.stderr
    assert SECRET not in failed.stderr and not closed.paths


def test_a_token_does_not_cross_a_network_as_plain_text():
    seen = []
    with web_server(lambda request: seen.append(request.path)) as proxy:
        env = {"ADQLC_CLOSED_TOKEN": SECRET, "http_proxy": proxy, "no_proxy": ""}
        failed = adqlc("run", "--archive=Closed=tap+http://tap.invalid", QUERY, env=env, status=1)
    assert "plain text" in failed.stderr and not seen


def test_no_other_server_gets_the_login(closed, tmp_path):
    """Not the one that holds the result, a replica, another archive, or a plan's impostor."""
    env = {"ADQLC_CLOSED_TOKEN": SECRET, "ADQLC_CLOSED_COOKIE": f"id={SECRET}"}
    with tap_double(FAMILIES["IRSA"], ROWS) as other:
        headers = []
        other.hook = lambda request: headers.append(str(request.headers))
        other.results.append(other.run({"QUERY": "SELECT TOP 2 id FROM fp_psc", "MAXREC": 9}))
        location = other.url.removeprefix("tap+") + "/async/0/results/result"
        closed.hook = lambda r: r.path == "/sync" and not r.reply(status=303, Location=location)
        adqlc("run", f"--archive=Closed={closed.url}", QUERY, env=env)

        closed.hook = lambda request: not request.reply(status=404)
        both = [f"--archive=Closed={closed.url}", f"--archive=Closed={other.url}"]
        adqlc("run", *both, QUERY, env=env)
        adqlc("run", both[0], "--db", other.url, "SELECT TOP 1 id FROM fp_psc", env=env)

        adqlc("plan", both[1], "-o", tmp_path / "plan.xml", QUERY)
        env["ADQLC_ARCHIVES"] = str(federation(tmp_path / "known.xml", closed.url))
        adqlc("run", "--plan", tmp_path / "plan.xml", env=env)
    assert len(headers) > 8 and not any(SECRET in text for text in headers)


def test_a_client_certificate(tmp_path):
    make_certificates(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "ca.pem")
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    tls.verify_mode = ssl.CERT_REQUIRED
    login = {"ca_file": "ca.pem", "certificate_file": "client.pem", "key_file": "client.key"}
    with tap_double(FAMILIES["IRSA"], ROWS, tls=tls) as double:

        def run(status, *keys):
            path = federation(tmp_path / "f.xml", double.url, **{key: login[key] for key in keys})
            return adqlc("run", "--federation", path, QUERY, status=status)

        assert run(0, *login).stdout == "id\n0\n1\n"
        assert run(3, "ca_file").codes == ["http-failed"]
        assert "certificate" in run(3, "certificate_file", "key_file").stderr


def test_serve_takes_only_the_login_that_its_federation_file_gives(closed, tmp_path):
    env = {"ADQLC_CLOSED_TOKEN": SECRET}
    adqlc("serve", "--port=0", f"--archive=Closed={closed.url}", env=env, status=3, timeout=60)
    (tmp_path / "token").write_text(SECRET)
    path = federation(tmp_path / "federation.xml", closed.url, token_file="token")
    with serving("--federation", path) as service:
        assert service.sync(QUERY, FORMAT="csv").text.split() == ["id", "0", "1"]
