export default () => { const é = ; };
