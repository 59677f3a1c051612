from biosqi import Recording, analyze


def test_the_frame_and_the_summary(result):
    frame = result.to_frame(indicators=True)
    channel = result.windows[5].channels[0]
    assert frame.loc[10, ["channel", "window", "calibrated_score", "cause"]].tolist() == [
        "I",
        5,
        channel.calibrated_score,
        "muscle_noise",
    ]
    assert frame.spectral_entropy[10] == channel.indicators[1].quality
    row = result.summary().iloc[1]
    assert (row.usable_share, row.longest_usable_seconds, row.causes) == (
        0.875,
        70,
        "flat_line 12.5%",
    )


def test_the_plot_has_a_row_per_channel(result):
    figure = result.plot()
    assert [trace.yaxis for trace in figure.data if trace.name == "score"] == ["y", "y2"]
    assert {trace.name for trace in figure.data} == {"score", "usable", "muscle noise", "flat line"}


def test_a_mixed_recording_lists_each_channel_as_it_would_alone(bedside):
    mixed = analyze(bedside)
    alone = analyze(Recording(bedside.data[0], 125, ["Resp"]))
    for table_of in (lambda r: r.to_frame(indicators=True), lambda r: r.summary()):
        rows = table_of(mixed).query("channel == 'Resp'")
        assert rows.to_csv(index=False) == table_of(alone).to_csv(index=False)
    assert mixed.summary().bad_channel.fillna("").tolist() == ["", "", "", "", "noisy"]
