// How a picture is laid out in an input.
import type { ModelPort } from 'tensorcast';

type Size = number | null;

interface Layout {
  height: Size;
  width: Size;
  channels: number;
  /** Whether each channel is a plane of its own. */
  planar?: boolean;
  shape(height: number, width: number): number[];
}

const isChannelCount = (size: Size): size is number => size === 1 || size === 3 || size === 4;

/** Where an image goes in an input of this shape, if it has room for one. */
export function layoutOf(shape: readonly Size[] | null, usualChannels = 3): Layout | undefined {
  const sizes = shape ?? [null, null, null, null];
  const batch = sizes.length === 4 ? [1] : [];
  if (sizes.length === 3 || sizes.length === 4) {
    const [a, b, c] = sizes.slice(-3);
    if (isChannelCount(c) || (c === null && sizes.length === 4 && !isChannelCount(a))) {
      return {
        height: a,
        width: b,
        channels: c ?? usualChannels,
        shape: (h, w) => [...batch, h, w, c ?? usualChannels],
      };
    }
    const channels = a ?? (sizes.length === 3 ? 1 : null);
    if (!isChannelCount(channels)) return undefined;
    return { height: b, width: c, channels, planar: true, shape: (h, w) => [...batch, channels, h, w] };
  }
  // Flat and square, as MNIST's 784.
  const side = Math.sqrt(sizes[1] ?? 0);
  const isFlat = sizes.length === 2 && side > 1 && Number.isInteger(side);
  return isFlat ? { height: side, width: side, channels: 1, shape: () => [1, side * side] } : undefined;
}

/** The input that a dropped picture goes to: the likeliest of those that have room for one. */
export function pictureInput(ports: readonly ModelPort[]): ModelPort | undefined {
  const likelihood = ({ dtype, shape }: ModelPort): number => {
    const layout = dtype === 'bool' ? undefined : layoutOf(shape);
    // A string may be the bytes of a file, which the model decodes.
    if (dtype === 'string') return 1;
    if (!layout || !shape) return layout ? 2 : 0;
    return 2 + shape.length + Number(layout.channels === 3);
  };
  return ports.filter((port) => likelihood(port) > 0).sort((a, b) => likelihood(b) - likelihood(a))[0];
}
