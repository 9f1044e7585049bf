"""Okabe and Ito's colours, which stay apart under every common colour blindness."""

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
RED = COLOURS[1]
INK, GREY, PALE = "#222222", "#777777", "#E2E2E2"
