"""Start a Label Studio server on loopback, with analytics off.

The server needs older libraries than calibrate does, so it is installed in its own environment.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

REQUIREMENT = "label-studio==1.23.2"
HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parent.parent
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


def install(environment: Path) -> Path:
    """The server's command, installed first if need be."""
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    installed = environment / "installed.txt"
    if not installed.is_file() or installed.read_text() != REQUIREMENT:
        print(f"Installing {REQUIREMENT} in {environment} (about 1 GB).", flush=True)
        if uv := shutil.which("uv") or shutil.which("uv", path=ROOT / ".tools" / "bin"):
            create = [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable]
            add = [uv, "pip", "install", "--compile-bytecode", "--python", str(environment)]
        else:
            create = [sys.executable, "-m", "venv"]
            add = [str(programs / "python"), "-m", "pip", "install"]
        for command in ([*create, str(environment)], [*add, "--quiet", REQUIREMENT]):
            if subprocess.run(command, cwd=Path.home(), check=False).returncode:
                sys.exit("Label Studio could not be installed; the reason is above.")
        installed.write_text(REQUIREMENT)
    return programs / "label-studio"


def signing_secret(data: Path) -> str:
    """Access tokens are signed with this, so it must outlive a restart."""
    path = data / "signing-secret"
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(32))
    return path.read_text()


def require_free(port: int) -> None:
    """Left to itself, the server would move to another port."""
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {port} cannot be used ({error}). Choose another with --port.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument(
        "--data", type=Path, default=ROOT / ".label-studio", help="where projects are kept"
    )
    parser.add_argument(
        "--environment",
        type=Path,
        default=ROOT / ".tools" / "label-studio",
        help="where the server is installed",
    )
    given = parser.parse_args()
    require_free(given.port)
    server = str(install(given.environment.resolve()))
    settings = QUIET | {
        "LABEL_STUDIO_BASE_DATA_DIR": str(given.data.resolve()),
        "SECRET_KEY": signing_secret(given.data),
    }
    # The server prefers a setting with its own prefix to the bare one.
    settings |= {f"LABEL_STUDIO_{name}": value for name, value in QUIET.items()}
    url = f"http://{HOST}:{given.port}"
    print(
        f"Starting {url}; the first start takes a minute or two. Ctrl-C stops it.\n"
        "Sign up there, copy a token from Account & Settings, and put these in .env:\n"
        f"  LABEL_STUDIO_URL={url}\n  LABEL_STUDIO_API_KEY=the token",
        flush=True,
    )
    command = [server, "start", "--no-browser", "--internal-host", HOST, "--port", str(given.port)]
    if "LABEL_STUDIO_USER_TOKEN" in os.environ:
        command.append("--enable-legacy-api-token")
    os.execve(server, command, os.environ | settings)


if __name__ == "__main__":
    main()
