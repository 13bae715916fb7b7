export default () => "kept";
