export { fft, ifft, irfft, rfft } from '../signal/fourier.js';
export { fft2d, fft3d, ifft2d, ifft3d, irfft2d, irfft3d, rfft2d, rfft3d } from '../signal/fourier-nd.js';
export { frame, inverseStft, overlapAndAdd, stft } from '../signal/frames.js';
export { linearToMelWeightMatrix, mfccsFromLogMelSpectrograms } from '../signal/mel.js';
export { hammingWindow, hannWindow } from '../signal/windows.js';
