"""Pages come and go with the data, and docks with the page."""

from dataclasses import replace

from reviewer.core.bundled import demo_setup
from reviewer.core.setup import Setup


def tabs(user):
    bar = user.find("pages")
    return [bar.tabText(i) for i in range(bar.count()) if bar.isTabVisible(i)]


def layout(user):
    """Each open dock's place. One that is behind a tab lies outside the window."""
    user.settle()
    docks = user.window.docks.docks
    return {
        name: dock.geometry() if dock.geometry().right() >= 0 else "behind"
        for name, dock in docks.items()
        if dock.isVisible()
    }


def test_labels_alone_have_no_pages_of_figures(demo):
    demo.window.opener.open(Setup(demo_setup().sources[:1]))
    demo.settle()
    demo.command("confusion")
    assert ("Confusion" in tabs(demo), "Compare" in tabs(demo)) == (True, False)
    demo.window.opener.open(Setup((replace(demo_setup().sources[0], pred=None),)))
    demo.settle()
    assert not {"Confusion", "Thresholds", "Compare", "Summary"} & set(tabs(demo))
    assert demo.state.page == "picture"
    assert not demo.window.menus.actions["confusion"].isEnabled()


def test_a_dock_gives_up_its_room_and_comes_back_as_it_was(demo):
    before, height = layout(demo), demo.window.centre.height()
    demo.command("confusion")
    assert before.keys() - layout(demo).keys() == {"boxes", "notes"}
    assert demo.window.centre.height() > height + 100
    for page in ("thresholds", "dataset"):
        demo.command(page)
    assert layout(demo).keys() == {"images", "review"}
    demo.command("picture")
    assert layout(demo) == before
    assert demo.window.docks.docks["classes"].titleBarWidget() is not None  # the blank one, under a tab


def test_a_dock_that_is_asked_for_stays_and_one_that_is_closed_stays_closed(demo):
    demo.command("confusion")
    assert demo.dock("notes").on_show
    demo.command("notes_dock")
    demo.command("picture")
    assert ("boxes" in layout(demo), "notes" in layout(demo)) == (True, False)


def test_the_saved_layout_has_the_docks_that_were_away(start):
    first = start(demo_setup())
    before = layout(first)
    first.command("dataset")
    first.window.close()
    assert layout(start(demo_setup())) == before


def test_a_dock_that_is_asked_for_outlasts_a_reload(demo):
    demo.command("dataset")
    slices = demo.dock("slices")
    demo.command("reload")
    assert (slices.on_show, "metrics" in layout(demo)) == (True, False)
