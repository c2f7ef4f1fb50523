"""What may stand between a store and Postgres: PgBouncer, and a network that fails."""

import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlencode

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support import postgres


def url_with(url, **changes):
    return f"postgresql://?{urlencode(conninfo_to_dict(url) | changes, quote_via=quote)}"


@contextmanager
def pgbouncer(url):
    """The database's URL through a PgBouncer in transaction mode, with two server connections."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if not program:
        postgres.missing("no pgbouncer")
    folder, port = postgres.unprivileged_folder(), postgres.free_port()
    given = conninfo_to_dict(url)
    target = {k: given[k] for k in given.keys() & {"host", "port", "user", "password", "dbname"}}
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\nshop = {make_conninfo(**target)}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    )
    with subprocess.Popen(
        [program, "pgbouncer.ini"], cwd=folder, stderr=subprocess.PIPE, **postgres.unprivileged()
    ) as pooler:
        try:
            next(line for line in pooler.stderr if b"process up" in line)
            yield f"postgresql://ada@127.0.0.1:{port}/shop"
        finally:
            pooler.kill()
    shutil.rmtree(folder)


class Network:
    """A TCP proxy to the database, for a `with` block. Connect to its `url`."""

    def __init__(self, url):
        given = conninfo_to_dict(url)
        self._server = given["host"], int(given.get("port", 5432))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._forgotten = set()
        self.url = url_with(url, host="127.0.0.1", port=self._listener.getsockname()[1])
        self.is_silent = False  # It accepts connections and bytes, and passes nothing on.
        self.cuts_after = None  # A request that holds these bytes arrives, but gets no reply.

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in (self._listener, *self._sockets):
            _hang_up(each)
            each.close()

    def forget_connections(self):
        """As a firewall does: each end learns of it only when it next sends something."""
        self._forgotten.update(self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                self._sockets += ends
                for direction in (ends, ends[::-1]):
                    threading.Thread(target=self._pump, args=direction, daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and source not in self._forgotten:
                if self.cuts_after and self.cuts_after in data:
                    self._forgotten.add(sink)
                if not self.is_silent:
                    sink.sendall(data)
        _hang_up(source)
        _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
