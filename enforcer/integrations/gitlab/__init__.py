"""GitLab CI: what a pipeline compares, the note on its merge request, and the job that `init` adds."""
