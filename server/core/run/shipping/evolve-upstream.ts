export { shippingReducers as upstreamReducers } from "./evolve";
