"""What the processes have seen succeed. One appended line outlives its writer's SIGKILL."""

from collections import defaultdict


class Journal:
    def __init__(self, path):
        path.touch()
        self._path, self._read_up_to = path, 0
        self._by_kind = defaultdict(list)

    def add(self, kind, subject, value="-"):
        with self._path.open("ab", buffering=0) as file:
            file.write(f"{kind} {subject} {value}\n".encode())

    def entries(self, kind):
        """Each subject and value of this kind, from every process."""
        with self._path.open("rb") as file:
            file.seek(self._read_up_to)
            *lines, _unfinished = file.read().decode().split("\n")
        for line in lines:
            self._read_up_to += len(line) + 1
            its_kind, subject, value = line.split()
            self._by_kind[its_kind].append((subject, value))
        return self._by_kind[kind]

    def subjects(self, kind):
        return {subject for subject, _ in self.entries(kind)}
