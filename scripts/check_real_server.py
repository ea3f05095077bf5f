"""Run the calling tests that need a real model server: SmolLM2-135M behind llama-server.

Uses the llama-server on the PATH, or installs conda-forge's with micromamba, mamba or conda. The
model comes from the Hugging Face hub. Both are kept in .tools/real-server for the next time.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"


def step(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"{Path(command[0]).name} failed; the reason is above.")


def find_server(home: Path) -> str:
    programs = home / "llama" / ("Library/bin" if os.name == "nt" else "bin")
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=programs):
        return found
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        sys.exit("Install llama.cpp, which has llama-server, or micromamba, and run this again.")
    print("Installing llama.cpp from conda-forge.", flush=True)
    package = "llama.cpp" if sys.platform == "darwin" else "llama.cpp=*=cpu*"
    channel = ("--override-channels", "-c", "conda-forge")
    step(conda, "create", "-y", "-q", "-p", home / "llama", *channel, package)
    return str(programs / "llama-server")


def find_model(home: Path) -> Path:
    model = home / "smollm2-135m.gguf"
    if not model.exists():
        print("Fetching and converting SmolLM2-135M-Instruct.", flush=True)
        python = home / "converter" / ("Scripts" if os.name == "nt" else "bin") / "python"
        step(sys.executable, "-m", "venv", home / "converter")
        step(python, "-m", "pip", "install", "--quiet", "gguf", "huggingface_hub", "safetensors")
        step(python, ROOT / "scripts" / "smollm_to_gguf.py", model)
    return model


def wait_until_ready(url: str, server: subprocess.Popen[bytes], log: Path) -> None:
    for _ in range(240):
        if server.poll() is not None:
            break
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/health", timeout=5):
            return
        time.sleep(0.5)
    sys.exit(f"llama-server did not start; see {log}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, default=ROOT / ".tools" / "real-server")
    home = parser.parse_args().home.resolve()
    home.mkdir(parents=True, exist_ok=True)
    model = str(find_model(home))
    command = [find_server(home), "-m", model, "--alias", "smol", "--jinja"]
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command += ["--host", HOST, "--port", str(port), "-c", "2048", "-np", "1", "-t", "1"]
    url, key, log = f"http://{HOST}:{port}", secrets.token_hex(16), home / "server.log"
    environment = os.environ | {"LLAMA_API_KEY": key, "REAL_SERVER_URL": url}
    environment["REAL_SERVER_MODEL"] = model
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            wait_until_ready(url, server, log)
            tests = [sys.executable, "-m", "pytest", "-m", "live", "tests/calling"]
            return subprocess.run(tests, cwd=ROOT, env=environment, check=False).returncode
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main())
