/** Posts a signed form as a browser would. `after` holds fields that follow the file. */
export function upload(url, fields, bytes, after = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file: new Blob([bytes]), ...after }))
    body.append(name, value);
  return fetch(url, { method: "POST", body });
}
