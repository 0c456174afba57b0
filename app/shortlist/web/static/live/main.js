import { offerExtension } from "./extension.js";
import { takeForms } from "./forms.js";
import { takeOrders } from "./orders.js";
import { watch } from "./panels.js";
import { followSelection } from "./selection.js";

takeOrders();
takeForms();
followSelection();
offerExtension();
watch();
