// Requests to the arena's API. A token goes in a header, never in a cookie, so no other site can make one for us.

export const API = new URL("../api/v1", import.meta.url).href;

// Tokens last as long as the tab does.
export const keptToken = (kind) => sessionStorage.getItem(`${API} ${kind}`);
export const keepToken = (kind, token) =>
  token ? sessionStorage.setItem(`${API} ${kind}`, token) : sessionStorage.removeItem(`${API} ${kind}`);

// The answer's JSON. It throws an Error with the arena's own sentence, and with the `status`.
export async function request(method, path, { token, body } = {}) {
  if (/[^ -~]/.test(token ?? "")) throw new Error("That is no token: a token has only plain letters and digits.");
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(API + path, { method, headers, body: isFile ? body : JSON.stringify(body) }).catch(() => {
    throw new Error("The arena does not answer.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw Object.assign(new Error(answer?.detail ?? `The arena answered with status ${response.status}.`), { status: response.status });
}
