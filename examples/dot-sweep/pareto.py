"""Plots time against area from the table in CSV, as SVG. A line joins the points that no other beats in both."""

import csv
import sys

import matplotlib
from matplotlib.figure import Figure

with open(sys.argv[1], newline="") as table:
    rows = [row for row in csv.DictReader(table) if not row["failure"]]
points = sorted((int(row["cells"]), int(row["ns"]), row["lanes"]) for row in rows)
front = [point for index, point in enumerate(points) if all(point[1] < smaller[1] for smaller in points[:index])]

figure = Figure(layout="tight")
axes = figure.add_subplot(xlabel="Logic cells", ylabel="Time (ns)")
axes.plot([point[0] for point in front], [point[1] for point in front], drawstyle="steps-post")
for cells, ns, lanes in points:
    axes.plot(cells, ns, "ko")
    axes.annotate(f"lanes = {lanes}", (cells, ns), xytext=(5, 5), textcoords="offset points")
# With no random ids and no date, equal tables give equal files.
matplotlib.rcParams["svg.hashsalt"] = ""
figure.savefig(sys.argv[2], metadata={"Date": None})
