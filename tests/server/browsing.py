"""Steps in a browser that several tests take."""

from tests.server.stack import PASSWORD


def sign_in(page, person):
    page.get_by_label("Username").fill(person.user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def signed_in(new_page, stack, person, **options):
    page = new_page(stack.url, **options)
    page.goto("/")
    sign_in(page, person)
    page.wait_for_url(f"**{stack.course}")
    return page


def upload(page, files):
    chosen = [{"name": file.name, "mimeType": "text/x-python", "buffer": file.data} for file in files]
    page.locator("input[type=file]").set_input_files(chosen)
    page.get_by_role("button", name="Upload and grade").click()
