"""A bot as it was at a commit of its git repository."""

import os
import shutil
import subprocess
from pathlib import Path

from dicecup_protocol.errors import DicecupError, one_line, quoted
from dicecup_runner.source.building import cache_for, locked


def checked_out(path: Path, revision: str) -> tuple[Path, str]:
    """Where a copy of it is, and the commit. The whole tree is copied, since a bot may use files above its own."""
    folder, wanted = path if path.is_dir() else path.parent, quoted(f"{path.name}@{revision}", 200)

    def git(*arguments: str, **environment: str) -> str:
        ours = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}  # a hook's
        try:
            done = subprocess.run(["git", "-C", folder, *arguments], env=ours | environment, capture_output=True)
        except OSError as error:
            raise DicecupError(f"To run {wanted}, git is needed: {error.strerror}.") from None
        if done.returncode:
            cause = one_line(done.stderr.decode(errors="replace"), 300) or "there is no such commit"
            raise DicecupError(f"git cannot give {wanted}: {cause.removeprefix('fatal: ').rstrip('.')}.")
        return os.fsdecode(done.stdout).removesuffix("\n")

    commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    within, folder = git("rev-parse", "--show-prefix"), Path(git("rev-parse", "--show-toplevel"))
    with locked(cache := cache_for(f"commit-{commit}")):
        if not (tree := cache / "tree" / folder.name).exists():
            shutil.rmtree(draft := cache / ".draft", ignore_errors=True)
            index = str(cache / ".index")  # of our own, so that the repository stays as it is
            git("read-tree", commit, GIT_INDEX_FILE=index)
            draft.mkdir()
            git("checkout-index", "--all", f"--prefix={draft}/", GIT_INDEX_FILE=index)
            tree.parent.mkdir(exist_ok=True)
            draft.rename(tree)
    if not (copy := tree / within / ("" if path.is_dir() else path.name)).exists():
        raise DicecupError(f"{wanted} does not exist: commit {commit[:12]} has no {quoted(path.name)}.")
    return copy, commit
