"""Between a trigger's input and the boxes of a form. docs/forms.md specifies it."""
