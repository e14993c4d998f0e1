"""DaCHS, a TAP server that is not ours, on loopback over a private PostgreSQL."""

import grp
import os
import signal
import subprocess
import urllib.request
from contextlib import contextmanager

from support import ROOT
from support.sessions import wait_for
from support.web import free_port

ROW_LIMIT = 600  # Low, so that small tables overflow.

SETTINGS = """[general]
rootDir: {root}
group: {group}
maintainerAddress: nobody@localhost
[web]
bindAddress: 127.0.0.1
serverPort: {port}
serverURL: http://127.0.0.1:{port}
user:
[async]
hardMAXREC: {limit}
defaultMAXREC: 100
"""

# The infrared example catalogue, with a Q3C index.
DESCRIPTOR = """<resource schema="ir" resdir="ir">
  <meta name="title">A synthetic infrared survey</meta>
  <table id="sources" onDisk="True" adql="True" mixin="//scs#q3cindex">
    <column name="id" type="integer" required="True" ucd="meta.id;meta.main"/>
    <column name="ra" type="double precision" unit="deg" ucd="pos.eq.ra;meta.main"/>
    <column name="dec" type="double precision" unit="deg" ucd="pos.eq.dec;meta.main"/>
    <column name="pos_err" type="double precision" unit="arcsec" ucd="stat.error;pos.eq"/>
    <column name="mag" type="double precision" unit="mag" ucd="phot.mag"/>
    <column name="quality" type="text"/>
  </table>
  <data id="import">
    <sources item="{csv}"/>
    <csvGrammar/>
    <make table="sources"><rowmaker idmaps="*"/></make>
  </data>
  <service id="cone" allowed="scs.xml">
    <scsCore queriedTable="sources"><FEED source="//scs#coreDescs"/></scsCore>
  </service>
</resource>
"""


def answers(url):
    try:
        return urllib.request.urlopen(url).status == 200
    except OSError:
        return False


@contextmanager
def dachs_server(postgres, folder):
    """Gives the URL of its TAP service."""
    port, group = free_port(), grp.getgrgid(os.getgid()).gr_name
    settings = SETTINGS.format(root=folder / "root", group=group, port=port, limit=ROW_LIMIT)
    (folder / "settings").write_text(settings)
    environment = {**os.environ, "GAVOSETTINGS": str(folder / "settings"), "HOME": str(folder)}

    def dachs(*arguments):
        done = subprocess.run(
            ["dachs", *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    postgres.connect().cursor().execute("CREATE DATABASE gavo TEMPLATE template0")
    dachs("init", "-d", f"host={postgres.directory} port=5432 user=postgres dbname=gavo")
    inputs = folder / "root" / "inputs" / "ir"
    inputs.mkdir()
    (inputs / "q.rd").write_text(DESCRIPTOR.format(csv=ROOT / "examples" / "infrared.csv"))
    dachs("import", "ir/q")

    url = f"http://127.0.0.1:{port}/tap"
    with open(folder / "log", "w") as log:
        command = ["dachs", "serve", "start", "--foreground"]
        server = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        wait_for(lambda: server.poll() is not None or answers(url + "/capabilities"))
        assert server.poll() is None, (folder / "log").read_text()
        yield url
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
