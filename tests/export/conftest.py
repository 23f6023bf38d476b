import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import duckdb
import psycopg
import pytest

from tests.export import engines


@pytest.fixture(scope="session")
def postgres(require):
    """A connection to a new PostgreSQL, which listens only on a socket in its own folder."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = require(shutil.which("initdb") or (installed and installed[-1]), "PostgreSQL's initdb")
    programs = Path(initdb).resolve().parent
    # The server refuses to run as root. pytest's own folders are closed to other users, and too
    # long for a socket's path.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        options = f"-c listen_addresses= -c fsync=off -c jit=off -k {folder} -p 5432"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        try:
            place = {"host": folder, "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**place, autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(scope="session", params=["python", "sqlite", "duckdb", "postgres"])
def run(request):
    """run(model, frame) gives the export's answers on a polars frame; None where it has none."""
    if request.param == "postgres":
        connection = request.getfixturevalue("postgres")
        yield lambda model, frame: engines.on_postgres(connection, model, frame)
    elif request.param == "duckdb":
        with duckdb.connect(config={"threads": 1}) as connection:
            yield lambda model, frame: engines.on_duckdb(connection, model, frame)
    else:
        yield getattr(engines, f"on_{request.param}")
