/** Preloaded into yarn-top by the benchmark: logs when each request was sent and when its answer ended. */
const { subscribe } = require('node:diagnostics_channel');
const { appendFileSync } = require('node:fs');

subscribe('http.client.request.start', ({ request }) => {
  const start = Date.now();
  request.once('response', (response) => {
    response.once('end', () =>
      appendFileSync(process.env.REQUEST_LOG, `${JSON.stringify([request.path, start, Date.now()])}\n`),
    );
  });
});
