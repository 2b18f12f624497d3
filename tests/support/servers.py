"""A real sshd and a real PostgreSQL, on loopback, with throw-away keys and data."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")
INITDB = next(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), None) or shutil.which(
    "initdb"
)
PASSWORD = "pl4yer-one"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _wait_until(process, is_ready):
    deadline = time.monotonic() + 60
    while not is_ready():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def sshd():
    """Yields a folder whose `ssh` knows the hosts `newhost` and `deadhost`, and logs there.

    OpenSSH finds its config through the password file, not $HOME, hence the wrapper.
    """
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        for key in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
            f"PidFile none\nStrictModes no\nUsePAM yes\nPasswordAuthentication no\nPermitUserRC no\n"
            f"LogLevel VERBOSE\nSetEnv HOME={folder}\n"
        )
        (folder / "known_hosts").write_text(
            f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}"
        )
        (folder / "config").write_text(
            f"Host newhost\nPort {port}\nHost deadhost\nPort {free_port()}\nHost *\nHostName 127.0.0.1\n"
            f"User {getpass.getuser()}\nIdentityFile {folder}/user\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\n"
        )
        (folder / "ssh").write_text(
            f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n'
        )
        (folder / "ssh").chmod(0o755)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        log = folder / "log"
        log.touch()
        with subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", log]) as process:
            try:
                _wait_until(process, lambda: "listening" in log.read_text())
                yield folder
            finally:
                process.terminate()


@contextmanager
def postgres():
    """Yields the database's URL."""
    with tempfile.TemporaryDirectory() as name:
        folder, port, programs = Path(name), free_port(), Path(INITDB).parent
        (folder / "password").write_text(PASSWORD)
        options = {
            "cwd": folder,
            "env": {},
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            options["user"] = "nobody"
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        subprocess.run(
            [
                INITDB,
                "-N",
                "-D",
                "data",
                "-U",
                "team",
                "-A",
                "scram-sha-256",
                "--pwfile",
                "password",
            ],
            check=True,
            **options,
        )
        with subprocess.Popen(
            [
                programs / "postgres",
                "-D",
                "data",
                "-h",
                "127.0.0.1",
                "-p",
                str(port),
                "-k",
                "",
                "-F",
            ],
            **options,
        ) as process:
            try:
                _wait_until(
                    process,
                    lambda: (
                        not subprocess.call(
                            [programs / "pg_isready", "-h", "127.0.0.1", "-p", str(port)], **options
                        )
                    ),
                )
                yield f"postgresql://team:{PASSWORD}@127.0.0.1:{port}/postgres"
            finally:
                process.send_signal(signal.SIGINT)
