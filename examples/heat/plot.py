"""Draw the heat solver's checkpoint: python3 plot.py plate.sion plate.png"""

import argparse

from matplotlib.figure import Figure

import sionlib

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkpoint")
parser.add_argument("picture")
arguments = parser.parse_args()

with sionlib.open(arguments.checkpoint) as container:
    temperature = container.arrays["temperature"][...]
    step = container.arrays["step"][0]

figure = Figure(figsize=(5.6, 3.4), layout="constrained")
axes = figure.subplots()
axes.set(title=f"The plate after step {step}", xlabel="column", ylabel="row")
figure.colorbar(axes.imshow(temperature, cmap="inferno"), label="temperature")
figure.savefig(arguments.picture)
