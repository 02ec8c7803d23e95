"""The seccomp filter of a sandbox. It shuts the kernel's interfaces that no bot needs, and those that hide memory."""

import errno
import tempfile
from functools import cache

SHUT = {
    "other namespaces": "unshare setns chroot pivot_root",
    "mounts": "mount umount2 move_mount open_tree fsopen fsconfig fsmount fspick mount_setattr quotactl quotactl_fd",
    "other processes": "ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp",
    "code in the kernel": "bpf perf_event_open init_module finit_module delete_module kexec_load kexec_file_load",
    "keys": "add_key keyctl request_key",
    "unusual input and output": "io_uring_setup io_setup userfaultfd vmsplice open_by_handle_at fanotify_init",
    "the machine's own": "syslog acct swapon swapoff reboot ioperm iopl modify_ldt uselib",
    "memory that no process shows": "memfd_create memfd_secret shmget msgget semget mq_open inotify_add_watch",
    "what cannot be looked into": "clone3 socketcall ipc",  # the C library falls back on `clone`
}
CLONE_FILES, CLONE_THREAD, CLONE_NEWUSER = 0x400, 0x10000, 0x10000000
MAP_SHARED, MAP_ANONYMOUS = 0x1, 0x20
AF_UNIX, SOL_SOCKET, SO_SNDBUF, F_SETPIPE_SZ = 1, 1, 7, 1031
INT = 0xFFFFFFFF  # the kernel ignores the rest of such an argument, so the filter must too


@cache
def seccomp_filter() -> bytes:
    """Raises RuntimeError or OSError if libseccomp is missing."""
    import pyseccomp as seccomp

    def has(argument: int, mask: int, value: int) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    rules, refusal = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for call in " ".join(SHUT.values()).split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)  # which makes libraries look for another way
    rules.add_rule(refusal, "clone", has(0, CLONE_NEWUSER, CLONE_NEWUSER))
    rules.add_rule(refusal, "clone", has(0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD))  # whose files are not counted
    rules.add_rule(refusal, "close_range", has(2, 2, 2))  # likewise
    rules.add_rule(refusal, "mmap", has(3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED | MAP_ANONYMOUS))
    rules.add_rule(refusal, "fcntl", has(1, INT, F_SETPIPE_SZ))
    rules.add_rule(refusal, "setsockopt", has(1, INT, SOL_SOCKET), has(2, INT, SO_SNDBUF))
    for call in "socket", "socketpair":
        rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), call, seccomp.Arg(0, seccomp.NE, AF_UNIX))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
