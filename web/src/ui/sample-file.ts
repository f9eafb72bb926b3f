const UNAVAILABLE = 'The sample could not be downloaded.';

/** One of the samples that are served with the page. */
export async function fetchSample(url: string): Promise<Blob> {
  const unreachable = (): never => {
    throw new Error(`${UNAVAILABLE} Check your connection.`);
  };
  const response = await fetch(url).catch(unreachable);
  if (!response.ok) throw new Error(`${UNAVAILABLE} The server answered ${response.status}.`);
  return response.blob().catch(unreachable);
}

export const DIGITS_CREDIT =
  'Its images and labels are from E. Alpaydin’s “Optical Recognition of Handwritten Digits” set in the UCI Machine Learning Repository, as shipped with scikit-learn.';
