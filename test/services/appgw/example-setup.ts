import { throwawayCertificate } from "./set-up";

export function setUp({ tf }) {
  const { chain_pem, private_key_pem } = throwawayCertificate("shop.example.com");
  Object.assign(tf.env, { TF_VAR_shop_chain: chain_pem, TF_VAR_shop_key: private_key_pem });
}
