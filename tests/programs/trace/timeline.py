"""Uses the timeline in the page of delays.c, by keyboard and mouse."""

from browser import chromium

with chromium() as tab:
    tab.open("taut-profile.html")
    tab.show("timeline")
    whole = tab.text(".readout")
    assert "from 0" in whole, whole
    lanes = ".scroll:not(.pinned) canvas"
    tab.click(lanes, right=600, down=28)
    assert tab.text(".readout").split()[0] == "main", tab.text(".readout")
    tab.press("ArrowDown", "+", "+")
    assert "rank 1" in tab.text(".readout"), tab.text(".readout")
    tab.press("Enter", "Escape")
    assert tab.text(".readout") == whole
    tab.show("summary")
    assert not tab.complaints(), tab.complaints()
