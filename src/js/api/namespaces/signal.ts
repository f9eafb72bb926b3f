export { fft, ifft, irfft, rfft } from '../signal/fourier.js';
export { frame, inverseStft, overlapAndAdd, stft } from '../signal/frames.js';
export { linearToMelWeightMatrix, mfccsFromLogMelSpectrograms } from '../signal/mel.js';
export { hammingWindow, hannWindow } from '../signal/windows.js';
