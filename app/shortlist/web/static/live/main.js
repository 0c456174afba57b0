import { offerExtension } from "./extension.js";
import { takeOrders } from "./orders.js";
import { watch } from "./panels.js";

takeOrders();
offerExtension();
watch();
