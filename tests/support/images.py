"""A real registry on loopback, and small images made of this machine's own programs."""

import gzip
import hashlib
import io
import json
import platform
import re
import shutil
import socket
import subprocess
import tarfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.needs import need_program

_OCI = "application/vnd.oci.image"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def programs(*names):
    """Return image files for these programs or libraries, and for the libraries that they load."""
    paths = [
        name if "/" in name else shutil.which(name, path="/usr/bin:/usr/sbin") for name in map(str, names)
    ]
    said = subprocess.run(["ldd", *paths], capture_output=True, text=True).stdout
    found = {*paths, *re.findall(r"(/\S+) \(0x", said)}
    files = {re.sub(r"^/(usr/)?", "usr/", path): Path(path) for path in found}
    return files | {name: ("link", f"usr/{name}") for name in ("bin", "sbin", "lib", "lib64")}


def _layer(files):
    """Return a tar file. A value is a text, a Path to copy, or ("link", target)."""
    with io.BytesIO() as buffer:
        with tarfile.open(fileobj=buffer, mode="w") as tar:
            for name, value in sorted(files.items()):
                info, content = tarfile.TarInfo(name), b""
                if isinstance(value, tuple):
                    info.type, info.linkname = tarfile.SYMTYPE, value[1]
                else:
                    content = value.read_bytes() if isinstance(value, Path) else value.encode()
                info.size, info.mode = len(content), 0o555
                tar.addfile(info, io.BytesIO(content))
        return buffer.getvalue()


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Registry:
    def __init__(self, host, log):
        self.host, self._log = host, log

    def downloads(self):
        """Return how many blobs have been fetched."""
        return len(re.findall(r'"GET /v2/\S+/blobs/', self._log.read_text()))

    def push(self, name, files, env=()):
        """Store an image as `repository:tag`, and return its digest."""
        repository, tag = name.split(":")
        layer = _layer(files)
        arch = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
        layers = {"type": "layers", "diff_ids": [_digest(layer)]}
        config = {"architecture": arch, "os": "linux", "config": {"Env": list(env)}, "rootfs": layers}
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{_OCI}.manifest.v1+json",
            "config": self._blob(repository, json.dumps(config).encode(), "config.v1+json"),
            "layers": [self._blob(repository, gzip.compress(layer, 0, mtime=0), "layer.v1.tar+gzip")],
        }
        body = json.dumps(manifest).encode()
        self.send("PUT", f"http://{self.host}/v2/{repository}/manifests/{tag}", body, manifest["mediaType"])
        return _digest(body)

    def _blob(self, repository, content, kind):
        place = self.send("POST", f"http://{self.host}/v2/{repository}/blobs/uploads/")["Location"]
        self.send("PUT", f"{place}&digest={_digest(content)}", content)
        return {"mediaType": f"{_OCI}.{kind}", "digest": _digest(content), "size": len(content)}

    def send(self, method, url, body=None, kind="application/octet-stream"):
        with _DIRECT.open(urllib.request.Request(url, body, {"Content-Type": kind}, method=method)) as reply:
            return reply.headers


@contextmanager
def local_registry(folder):
    for program in ("docker-registry", "skopeo", "umoci", "bwrap"):
        need_program(program)
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    config = {
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
        "http": {"addr": host},
    }
    (folder / "config.yml").write_text(json.dumps(config))
    command, registry = ["docker-registry", "serve", folder / "config.yml"], Registry(host, folder / "log")
    with (folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    registry.send("GET", f"http://{host}/v2/")
                    break
                time.sleep(0.02)
            yield registry
        finally:
            server.kill()
