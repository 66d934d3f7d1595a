// The usual ways to limit a rate. Each gives a function that is called once for each request, and gives the seconds
// to wait, or 0 if the request is let through.

export function fixedWindow(requests, windowMs = 1000) {
  let [window, used] = [0, 0];
  return () => {
    const current = Math.floor(Date.now() / windowMs);
    used = current === window ? used + 1 : 1;
    window = current;
    return used <= requests ? 0 : Math.ceil(((window + 1) * windowMs - Date.now()) / 1000);
  };
}

export function slidingWindow(perSecond) {
  let times = [];
  return () => {
    times = times.filter((time) => time > Date.now() - 1000);
    if (times.length >= perSecond) return 1;
    times.push(Date.now());
    return 0;
  };
}

export function tokenBucket(perSecond, burst = perSecond) {
  let [tokens, filledAt] = [burst, Date.now()];
  return () => {
    tokens = Math.min(burst, tokens + ((Date.now() - filledAt) / 1000) * perSecond);
    filledAt = Date.now();
    if (tokens < 1) return Math.ceil((1 - tokens) / perSecond);
    tokens--;
    return 0;
  };
}

/** The gateway's 429. */
export const tooManyRequests = (seconds = undefined) => ({
  status: 429,
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ error: "rate limit exceeded", message: "too many requests", retry_after: seconds }),
});
