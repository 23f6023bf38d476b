import os
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import psycopg
import pymysql
import pytest

from tests.export import engines

# The servers refuse to run as root. They get folders of their own, since pytest's are closed to
# other users, and too long for a socket's path.
USER = "nobody" if os.geteuid() == 0 else None


@pytest.fixture(scope="session")
def postgres(require):
    """A connection to a new PostgreSQL, which listens only on a socket in its own folder."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = require(shutil.which("initdb") or (installed and installed[-1]), "PostgreSQL's initdb")
    programs = Path(initdb).resolve().parent
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        if USER:
            shutil.chown(folder, USER)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        options = f"-c listen_addresses= -c fsync=off -c jit=off -k {folder} -p 5432"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        try:
            place = {"host": folder, "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**place, autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(scope="session")
def mariadb(require):
    """A connection to a new MariaDB, which listens only on a socket in its own folder."""
    program = require(shutil.which("mariadbd") or shutil.which("/usr/sbin/mariadbd"), "MariaDB")
    with tempfile.TemporaryDirectory(prefix="my") as folder:
        if USER:
            shutil.chown(folder, USER)
        socket, log = Path(folder, "socket"), Path(folder, "log.err")
        command = [program, "--no-defaults", "--skip-networking", "--skip-grant-tables"]
        command += [f"--datadir={folder}", f"--socket={socket}", f"--log-error={log}"]
        # InnoDB is slow to start, and takes fewer columns than the widest test has.
        command += ["--skip-innodb", "--default-storage-engine=MyISAM"]
        with subprocess.Popen(command, user=USER, cwd=folder) as server:
            try:
                deadline = time.monotonic() + 60
                while not (log.exists() and "ready for connections" in log.read_text()):
                    assert server.poll() is None, log.read_text()
                    assert time.monotonic() < deadline
                    time.sleep(0.05)
                with pymysql.connect(unix_socket=str(socket), user="tester") as connection:
                    connection.query("CREATE DATABASE tests CHARACTER SET utf8mb4")
                    connection.select_db("tests")
                    yield connection
            finally:
                server.kill()


@pytest.fixture(scope="session", params=["python", "sqlite", "duckdb", "postgres", "mariadb"])
def run(request):
    """run(model, frame) gives the export's answers on a polars frame; None where it has none."""
    if request.param in ("postgres", "mariadb"):
        connection = request.getfixturevalue(request.param)
        yield partial(getattr(engines, f"on_{request.param}"), connection)
    elif request.param == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            yield partial(engines.on_duckdb, connection)
    else:
        yield getattr(engines, f"on_{request.param}")
