/** The examples are applied with an API key, which the platform does not let write policies. */
export const setUp = ({ mock }) => mock.set({ policiesNeedLogin: false });
