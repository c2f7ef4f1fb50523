"""The subscription example, at a small size. Its own command runs the full one."""

from datetime import date

from examples.subscriptions import simulation
from examples.subscriptions.customers import Customer, bills_of


def test_the_books_balance_through_a_migration_killed_workers_and_an_outage(url, tmp_path, capsys):
    assert simulation.simulate(url, tmp_path / "provider.db", count=40, days=70) == []
    printed = capsys.readouterr().out
    assert "invoices paid" in printed and "down for 0 nights" not in printed


def test_the_audit_notices_one_wrong_penny(tmp_path, monkeypatch):
    def miscounted(customer, last_day):
        bills = list(bills_of(customer, last_day))
        return [bills[0]._replace(pence=bills[0].pence + 1)]

    only = Customer("ada", 499, joins=date(2026, 1, 1), cancels=date(2027, 1, 1))
    monkeypatch.setattr(simulation, "customers", lambda *_: [only])
    monkeypatch.setattr(simulation, "bills_of", miscounted)
    wrong = simulation.simulate(f"sqlite:///{tmp_path}/books.db", tmp_path / "provider.db", 1, 16)
    assert "The books lack an entry among the invoices" in wrong[1] and "pence=500" in wrong[1]
