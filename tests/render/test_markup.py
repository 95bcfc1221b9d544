import pytest

from tagtalk.render.markup import markdown_to_html


def test_emphasis_lists_and_tables_become_html():
    html = markdown_to_html("**76.3**\n\n- one\n\n| a |\n|---|\n| b |")
    assert "<strong>76.3</strong>" in html
    assert "<li>one</li>" in html
    assert "<td>b</td>" in html


def test_raw_html_is_shown_as_text():
    assert markdown_to_html("<b>P1</b>").strip() == "<p>&lt;b&gt;P1&lt;/b&gt;</p>"


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        ("![trend](https://example.com/a.png)", "<img"),
        ("[open](javascript:alert(1))", "href"),
        ("[open](ftp://example.com/a)", "href"),
    ],
)
def test_images_and_odd_links_are_not_made(text, forbidden):
    assert forbidden not in markdown_to_html(text)


def test_a_link_leaves_the_chat_open():
    html = markdown_to_html("[manual](https://example.com/manual)")
    assert 'target="_blank"' in html
    assert "noopener" in html
