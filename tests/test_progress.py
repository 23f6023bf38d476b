import pytest

from workings import progress


def test_a_notebook_without_widgets_gets_a_line_and_no_warning(monkeypatch):
    shown = []
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setattr("rich.jupyter.display", lambda _, text: shown.append(text))
    monkeypatch.setattr(progress, "find_spec", lambda _: None)
    with progress.progress_bar("Tree", 2, shown=True) as advance:
        advance(2)
    assert shown == ["Tree ...\n"]


@pytest.mark.parametrize(("shown", "log"), [(True, "[b]Tree ...\n"), (False, "")])
def test_a_log_gets_one_line(shown, log, capsys):
    with progress.progress_bar("[b]Tree", 2, shown) as advance:
        advance(2)
    assert capsys.readouterr() == ("", log)
