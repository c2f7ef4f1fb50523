"""The fund's own tables."""

from django.conf import settings
from django.db import models


class Application(models.Model):
    """A submitted application. `owner` and `reference` are the owner and the id of its draft."""

    owner = models.CharField(max_length=200)
    reference = models.CharField(max_length=200)
    submitted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    submitted_at = models.DateTimeField(auto_now_add=True)
    email = models.EmailField()
    project = models.CharField(max_length=100)
    summary = models.TextField()
    pence = models.PositiveIntegerField()
    budget = models.JSONField(null=True)  # The upload's reference.
