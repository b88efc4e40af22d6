export { iniSection, readToml, tableAt } from "./read-config";
