"""The one queue of work that must happen later, and its worker. It knows no kind of job."""
