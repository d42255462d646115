"""What ssh and sshd are to real hosts. Runs as a script, on the standard library alone.

`serve SOCKET` is a host's first process. `run FOLDER [OPTION...] HOST WORD...` has the host whose
socket is in FOLDER give the words to a shell, in that host's own environment and home.
"""

import os
import select
import signal
import socket
import sys


def session(client: socket.socket) -> None:
    command, streams, _, _ = socket.recv_fds(client, 1 << 17, 3)
    actions = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(streams)]
    for fd in streams:
        os.set_inheritable(fd, False)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    shell = os.posix_spawn(
        "/bin/sh",
        [b"sh", b"-c", command],
        os.environ,
        file_actions=actions,
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )
    for fd in streams:
        os.close(fd)
    status = os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1])
    client.send(bytes([status if status >= 0 else 128 - status]))


def serve(path: str) -> None:
    """Until its input ends, and with it every process of the host."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    os.chdir(os.environ["HOME"])
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(path)
    listener.listen()
    print("ready", flush=True)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                try:
                    session(client)
                finally:
                    os._exit(0)


def run(folder: str, *words: str) -> int:
    host, *command = words[next(i for i, word in enumerate(words) if word[0] != "-") :]
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    try:
        server.connect(f"{folder}/{host}")
    except OSError as error:
        print(f"cannot reach the host {host}: {error.strerror}", file=sys.stderr)
        return 255
    socket.send_fds(server, [os.fsencode(" ".join(command))], [0, 1, 2])
    return (server.recv(1) or b"\xff")[0]


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2])
    else:
        sys.exit(run(*sys.argv[2:]))
