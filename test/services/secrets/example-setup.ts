export function setUp({ tf }) {
  tf.env.TF_VAR_payment_token = "a made-up token";
}
