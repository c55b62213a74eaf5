"""Draw a checkpoint of the heat solver: python3 plot.py plate/step-0000000100.sion plate.png"""

import argparse

from matplotlib.figure import Figure

import sionlib

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkpoint")
parser.add_argument("picture")
arguments = parser.parse_args()

with sionlib.open(arguments.checkpoint) as container:
    temperature = container.arrays["temperature"][...]

figure = Figure(figsize=(5.6, 3.4), layout="constrained")
axes = figure.subplots()
axes.set(title=arguments.checkpoint, xlabel="column", ylabel="row")
figure.colorbar(axes.imshow(temperature, cmap="inferno"), label="temperature")
figure.savefig(arguments.picture)
