"""Connects the journey to the site: who owns an application, and what submitting one does."""

from django.contrib.auth.models import Group
from django.core.files.storage import storages
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string

from trax_sm.django import django_store
from trax_sm.persistence import Drafts, Entry, Uploads

from .form import Submitted, grant
from .models import Application


def owner_of(request: HttpRequest) -> str:
    """The users of one group are colleagues, and share its applications."""
    group = Group.objects.filter(user=request.user.pk).order_by("pk").first()
    return f"group-{group.pk}" if group else str(request.user.pk)


def record(entry: Entry[Submitted]) -> None:
    """Write the application's row. It shares the submission's transaction, so both land or none."""
    answers = entry.state
    Application.objects.create(
        owner=entry.owner,
        reference=entry.id,
        submitted_by_id=entry.actor,
        email=answers.contact.email,
        project=answers.project.name,
        summary=answers.project.summary,
        pence=answers.amount.pence,
        budget=answers.budget and answers.budget.file.model_dump(),
    )


def confirm(entry: Entry[Submitted]) -> None:
    """Send the confirmation mail. The worker retries this until it succeeds.

    A crash can send the mail twice, so both copies get the same Message-ID.
    """
    contact = entry.state.contact
    values = {"reference": entry.id, "project": entry.state.project.name}
    subject, _, body = render_to_string(f"mail/{contact.language}.txt", values).partition("\n")
    headers = {"Message-ID": f"<{entry.key}@example.org>"}
    EmailMessage(subject, body.lstrip(), to=[contact.email], headers=headers).send()


uploads = Uploads(storages["uploads"])
drafts = Drafts(
    django_store(),
    [grant],
    on_enter={Submitted: record},
    after_enter={Submitted: confirm},
    uploads=uploads,
)
