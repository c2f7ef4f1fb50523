"""A job queue in the database, and a worker for it. Other packages define the kinds of job.

A job is added in the transaction of the write that causes it, so the queue is a transactional
outbox.
"""
