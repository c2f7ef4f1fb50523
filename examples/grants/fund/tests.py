"""A site's own tests of its form, in Django's `TestCase`."""

from unittest.mock import patch

from django.contrib.auth.models import User
from django.core import mail
from django.db import DatabaseError
from django.test import TestCase

from .drafts import drafts
from .models import Application

ANSWERS = {
    "contact": {"email": "hall@example.org", "language": "en"},
    "project": {"name": "A new door", "summary": "The old one sticks."},
    "amount": {"pence": 40_000},
}


class Submitting(TestCase):
    def setUp(self) -> None:
        user = User.objects.create(username="treasurer")
        self.draft = drafts.at(str(user.pk), "grant", "door")
        self.draft.start()
        for page, answer in ANSWERS.items():
            self.assertTrue(self.draft.advance(page, answer).ok)

    def test_it_records_the_application_and_sends_one_mail(self) -> None:
        self.assertTrue(self.draft.advance("Submit").ok)
        drafts.recover()  # The worker's part.
        drafts.recover()
        self.assertEqual(Application.objects.get().pence, 40_000)
        self.assertEqual([each.subject for each in mail.outbox], ["We have your application door"])

    def test_it_can_be_repeated_if_the_row_was_not_written(self) -> None:
        with patch.object(Application, "save", side_effect=DatabaseError), self.assertLogs():
            self.assertFalse(self.draft.advance("Submit").ok)
        drafts.recover()
        self.assertEqual(mail.outbox, [])
        self.assertTrue(self.draft.advance("Submit").ok)
