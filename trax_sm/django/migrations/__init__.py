"""The app's Django migrations, which apply trax-sm's SQL migrations."""
