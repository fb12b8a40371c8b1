// Talks to the server. A refusal becomes an Error with the server's message and status.

async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Error("The server does not answer. If frog serve is still running, reload the page.");
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const message = answer.error ?? `the server failed with status ${response.status}; see its terminal`;
  throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { status: response.status });
}

export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return request(`${path}?${new URLSearchParams(given)}`);
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export function upload(file, number) {
  return request(`records?number=${number}`, { method: "POST", body: file });
}
