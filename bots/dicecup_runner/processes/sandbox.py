"""The command lines that run a stranger's code under bubblewrap. See docs/sandbox.md for what that does not stop."""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_protocol.errors import DicecupError, one_line
from dicecup_runner.faults import MachineFault
from dicecup_runner.processes.mounts import links, mounts, programs, shown_by
from dicecup_runner.processes.process_tree import contents
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_runner.processes.system_calls import seccomp_filter

DEFAULT_MEGABYTES = 500
DISK_BYTES = 300 * 2**20  # in its folder; /tmp and /dev/shm each have a third of that
WRITABLE = {"/bot": DISK_BYTES, "/tmp": DISK_BYTES // 3, "/dev/shm": DISK_BYTES // 3}
MOST_THREADS, MOST_OPEN_FILES = 1024, 512
USER = "bot"  # many libraries ask for a name
APPARMOR_PROFILE = "abi <abi/4.0>, profile dicecup-bwrap {} flags=(unconfined) {{ userns, }}"
APPARMOR_FILE = "/etc/apparmor.d/dicecup-bwrap"


class NoSandbox(MachineFault):
    """Bubblewrap is missing or forbidden."""


@dataclass(frozen=True)
class Sandbox:
    megabytes: int = DEFAULT_MEGABYTES
    is_on: bool = True  # if not, only the limits on memory and processes are left

    @property
    def wrappers(self) -> int:
        """How many of its processes are bubblewrap's own."""
        return 2 if self.is_on else 0

    def check(self, *private: Path) -> None:
        """Raises NoSandbox if none can be made; or DicecupError if it would show one of the `private` paths."""
        if not self.is_on:
            return
        if sys.platform != "linux":
            raise NoSandbox("The sandbox needs Linux.")
        try:
            _takes_sizes(), seccomp_filter()
        except (OSError, RuntimeError):
            raise NoSandbox(
                "The sandbox needs bubblewrap and libseccomp. Run `sudo apt install bubblewrap libseccomp2`."
            ) from None
        with scratch_folder() as scratch:
            trial = [*_bubblewrap(scratch), sys.executable, "-I", "-c", "import dicecup_runner.kinds.as_program"]
            done = subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise NoSandbox(
                f"No sandbox can be made here ({one_line(done.stderr[-300:], 300)}). {_remedy(done.stderr)}"
            )
        for path in private:
            if shown := shown_by(path.resolve(), {each.resolve(): is_shown for each, is_shown in mounts().items()}):
                raise DicecupError(f"Every bot could read {path}, since it is in {shown}. Keep it somewhere else.")

    def command(self, packed: Path, script: str, words: Sequence[str], scratch: Path) -> list[str]:
        """Runs a shell script, with `words` as its arguments, in a fresh copy of a packed folder.

        The folder is only ever unpacked in the sandbox, since a build may have put anything into it. Without a
        sandbox it is unpacked in `scratch`, where the command must be started.
        """
        unpacking = f'tar -xof "$0" || exit; {script}'
        if not self.is_on:
            return ["env", *_environment(str(scratch)), "sh", "-c", unpacking, str(packed), *words]
        first_to_go = "echo 1000 2>/dev/null >/proc/self/oom_score_adj"  # should the machine run out of memory
        box = _bubblewrap(scratch, "--ro-bind", str(packed), "/bot.tar")
        return [*box, "sh", "-c", f"{first_to_go}; {unpacking}", "/bot.tar", *words]


def _remedy(complaint: str) -> str:
    def setting(name: str) -> bytes:
        return contents(f"/proc/sys/{name}").strip()

    if not complaint.startswith("bwrap:") or "execvp" in complaint:
        return f"Dicecup's Python, {sys.executable}, does not run in it; install Dicecup under the system's own."
    if setting("kernel/apparmor_restrict_unprivileged_userns") == b"1":
        profile = APPARMOR_PROFILE.format(Path(shutil.which("bwrap") or "bwrap").resolve())
        allow = f"echo '{profile}' | sudo tee {APPARMOR_FILE} && sudo apparmor_parser -r {APPARMOR_FILE}"
        return f"AppArmor forbids it, as on Ubuntu 24.04. To allow it for bubblewrap alone, run `{allow}`."
    for name, value in ("kernel/unprivileged_userns_clone", 1), ("user/max_user_namespaces", 15000):
        if setting(name) == b"0":
            return f"User namespaces are turned off. Run `sudo sysctl -w {name.replace('/', '.')}={value}`."
    options = " ".join(f"--security-opt {name}=unconfined" for name in ("seccomp", "apparmor", "systempaths"))
    return f"It needs user namespaces, which a container forbids by default. Start Docker with `{options}`."


@cache
def _takes_sizes() -> bool:
    """Ubuntu 22.04's bubblewrap does not. There, the limit on files is only looked at, like that on memory."""
    return "--size" in subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout


def _bubblewrap(scratch: Path, *more: str) -> list[str]:
    """Through `env`, because the sandbox's first process is bubblewrap itself, whose environment can be read."""
    (users := scratch / ".passwd").write_text(f"{USER}:x:{os.getuid()}:{os.getgid()}::/bot:/bin/sh\n")
    (calls := scratch / ".seccomp").write_bytes(seccomp_filter())
    alone = "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"
    # /dev/full reads as zeros too, but cannot be mapped, as memory that no process shows.
    files, read_only = ["--proc", "/proc", "--dev", "/dev", "--dev-bind", "/dev/full", "/dev/zero"], list[str]()
    for folder, size in WRITABLE.items():
        files += [*(["--size", str(size)] if _takes_sizes() else []), "--tmpfs", folder]
    for path, is_shown in mounts().items():
        files += ["--ro-bind", str(path), str(path)] if is_shown else ["--tmpfs", str(path)]
        read_only += [] if is_shown else ["--remount-ro", str(path)]
    files += [word for link, target in links().items() for word in ("--symlink", str(target), str(link))]
    files += ["--ro-bind", str(users), "/etc/passwd", *more, *read_only, "--remount-ro", "/dev", "--remount-ro", "/"]
    with_filter = "/bin/sh", "-c", 'exec "$@" 9<"$0"', str(calls)
    bubblewrap = shutil.which("bwrap") or "bwrap", *alone, *files, "--hostname", "sandbox", "--chdir", "/bot"
    return [*with_filter, "env", *_environment("/bot"), *bubblewrap, "--seccomp", "9", *_prlimit()]


def _environment(home: str) -> list[str]:
    """As arguments of `env`."""
    folders = [Path(sys.executable).parent, *(tool.parent for tool in programs()), "/usr/local/bin", "/usr/bin", "/bin"]
    path = os.pathsep.join(dict.fromkeys(map(str, folders)))
    user = f"HOME={home}", f"USER={USER}", f"LOGNAME={USER}"
    offline = "GOCACHE=/tmp/go", "GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0", "CARGO_NET_OFFLINE=true"
    return ["-i", f"PATH={path}", *user, *offline, "LANG=C.UTF-8", "OPENBLAS_NUM_THREADS=1", "PYTHONUNBUFFERED=1"]


def _prlimit() -> list[str]:
    """It cannot raise a limit that it inherits, as from `ulimit -u`. A lower one stays."""
    limits = {"fsize": DISK_BYTES, "nproc": MOST_THREADS, "nofile": MOST_OPEN_FILES, "core": 0}
    inherited = {name: resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1] for name in limits}
    return [
        "prlimit",
        *(f"--{name}={inherited[name] if 0 <= inherited[name] < most else most}" for name, most in limits.items()),
    ]
