"""A `pyopt` that starts at once, for the thousands of recorded cases that each need a process of their own.

`warm_pyopt.py --serve COMMAND...` runs the command beside a server that has pyopt imported. Within that command,
`warm_pyopt.py ARGUMENTS...` has the server fork. A batch of cases gets a real process, which tests lazy imports too.
"""

import marshal
import os
import socket
import sys

ADDRESS = "PYOPT_WARM_SOCKET"


def ask(arguments):
    if "--split-input-file" in arguments:
        os.execvp("pyopt", ["pyopt", *arguments])
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.connect(os.environ[ADDRESS])
        socket.send_fds(connection, [marshal.dumps(arguments)], [0, 1, 2])
        status = connection.recv(1)
    return status[0] if status else 70


def answer(connection, command):
    data, streams, _, _ = socket.recv_fds(connection, 1 << 16, 3)
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
    status = command.status_of_run(marshal.loads(data))
    sys.stdout.flush()
    connection.send(bytes([status]))


def serve(words):
    import gc
    import signal
    import socketserver
    import subprocess
    import tempfile

    import pyopt
    from pyopt.cli.opt import command
    from pyopt.ir import registry
    from pyopt.support.hosting import working

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        socket_type = socket.SOCK_SEQPACKET

        def finish_request(self, request, client_address):
            with working():
                answer(request, command)

    for dialect in registry.BUILT_IN_DIALECTS:
        registry.find_dialect(dialect)
    str(pyopt.parse("func.func @f() { return }"))
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/socket", None) as server:
        if not (serving := os.fork()):
            server.serve_forever()
        status = subprocess.run(words, env={**os.environ, ADDRESS: server.server_address}).returncode
        os.kill(serving, signal.SIGKILL)
    return status


sys.exit(serve(sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else ask(sys.argv[1:]))
