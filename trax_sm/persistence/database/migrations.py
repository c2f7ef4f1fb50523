"""Applies a package's SQL migrations, each once and under a lock.

The table `trax_migration` is the ledger of those that have been applied.
"""

from dataclasses import dataclass
from importlib.resources import files

from trax_sm.persistence.database.statements import Dialect, Statement, Statements, split
from trax_sm.persistence.database.steps import Operation, StoreError, patiently
from trax_sm.persistence.database.transactions import transaction

sql = Statements("migrations.sql")


@dataclass(frozen=True)
class Schema:
    """The tables of one package, made by its files `sql/<dialect>/NNNN_name.sql` in name order."""

    package: str
    dialect: Dialect

    def migrate(self) -> Operation[list[str]]:
        """Apply the SQL migrations that are missing, and return their names."""
        # Looking first means that an up-to-date database needs no lock and no right to create.
        if not (yield from self._missing()):
            return []
        return (yield from patiently(transaction(self._apply)))

    def verify(self) -> Operation[None]:
        """Raise StoreError unless the database has exactly this release's SQL migrations."""
        if missing := (yield from self._missing()):
            raise StoreError(
                f"The database lacks migration {', '.join(missing)}. "
                "Run `trax-sm db migrate`, or apply the output of `trax-sm db sql`."
            )

    def script(self) -> str:
        """The SQL that `migrate` runs on an empty database."""
        ledger = sql.create_ledger
        parts = [f"{ledger.postgres if self.dialect == 'postgres' else ledger.sqlite[0]};\n"]
        parts += [f"-- {name}\n{text}" for name, text in self._migrations().items()]
        return "\n".join(parts)

    def _migrations(self) -> dict[str, str]:
        """The SQL of each migration, by name, with a last statement that adds it to the ledger."""
        folder = files(self.package) / "sql" / self.dialect
        texts = {
            file.name.removesuffix(".sql"): file.read_text("utf-8") for file in folder.iterdir()
        }
        record = "insert into trax_migration (package, name) values ('{}', '{}');\n"
        return {
            name: f"{texts[name]}\n{record.format(self.package, name)}" for name in sorted(texts)
        }

    def _missing(self) -> Operation[list[str]]:
        known = self._migrations()
        rows = (yield sql.applied(package=self.package)) if (yield sql.find_ledger()) else []
        applied = {name for (name,) in rows}
        if unknown := sorted(applied - known.keys()):
            raise StoreError(
                f"The database has migration {', '.join(unknown)}, from a newer release of "
                "trax-sm. Upgrade trax-sm to open it."
            )
        return [name for name in known if name not in applied]

    def _apply(self) -> Operation[list[str]]:
        yield sql.lock()
        yield sql.create_ledger()
        missing = yield from self._missing()
        for name in missing:
            for text in split(self._migrations()[name]):
                yield Statement(text)()
        return missing
