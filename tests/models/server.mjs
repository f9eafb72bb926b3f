import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves `files` for one test. `intercept` sees each request first, and gives true if it answers it.
 * A concurrent test passes its context. */
export async function serve(files, intercept = () => false, test = { onTestFinished }) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname.slice(1));
    if (await intercept(path, response, request)) return;
    if (files.has(path)) response.end(files.get(path));
    else response.writeHead(404).end('<html>Not found</html>');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  test.onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/`, requests };
}
