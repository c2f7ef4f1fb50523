"""A browser's tab with no JavaScript, for tests that are too many to run in Chromium."""

from bs4 import BeautifulSoup


def words(element):
    return " ".join(element.get_text().split())


class Tab:
    """It finds controls by their labels, and posts what a browser would."""

    def __init__(self, client, url):
        self.client = client
        self.open(url)

    def open(self, url):
        return self._show(self.client.get(url))

    def _show(self, response):
        self.response, self.html = response, BeautifulSoup(response.text, "html.parser")
        self._files = {}
        return self

    @property
    def heading(self):
        return words(self.html.h1)

    @property
    def text(self):
        return words(self.html.main)

    @property
    def problems(self):
        return self.texts("#problems li")

    @property
    def was_redirected(self):
        return self.response.request.method == "GET"

    def texts(self, selector):
        return [words(each) for each in self.html.select(selector)]

    def control(self, label, nth=0):
        found = [each for each in self.html.select("label") if words(each) == label][nth]
        return self.html.find(id=found["for"]) if found.get("for") else found.input

    def value(self, label, nth=0):
        return _value(self.control(label, nth))

    def fill(self, values, nth=0):
        for label, value in values.items():
            self.control(label, nth)["value"] = value
        return self

    def choose(self, *labels):
        for chosen in map(self.control, labels):
            for other in self.html.find_all("input", {"type": "radio", "name": chosen["name"]}):
                del other["checked"]
            chosen["checked"] = ""
        return self

    def attach(self, label, name, content):
        self._files[self.control(label)["name"]] = (name, content)
        return self

    def follow(self, text):
        """On a page of questions, a link is a button that posts the typing."""
        link = next((a for a in self.html.select("a") if words(a) == text), None)
        return self.open(link["href"]) if link else self.press(text)

    def press(self, text="Save and continue", times=1, headers=None):
        button = next(each for each in self.html.select("button") if words(each) == text)
        form = button.find_parent("form") or self.html.find(id=button["form"])
        sent = [
            (each["name"], _value(each))
            for each in [*form.select("input, textarea, select"), button]
            if each.get("name")
            and each.get("type") != "file"
            and (each.get("type") not in ("radio", "checkbox") or each.has_attr("checked"))
        ]
        data = {name: [value for each, value in sent if each == name] for name, _ in sent}
        files = self._files if form.get("enctype") == "multipart/form-data" else None
        for _ in range(times):
            self._show(self.client.post(form["action"], data=data, files=files, headers=headers))
        return self


def _value(control):
    if control.has_attr("value"):
        return control["value"]
    if control.name == "select":
        return (control.select_one("[selected]") or control.option)["value"]
    return control.get_text().removeprefix("\n")
