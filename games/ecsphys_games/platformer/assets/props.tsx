<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="props" tilewidth="384" tileheight="480" tilecount="13" columns="0" objectalignment="bottom">
 <tile id="0" x="0" y="0" width="144" height="144" type="hero">
  <image source="hero.png" width="1008" height="288" />
 </tile>
 <tile id="1" x="0" y="0" width="120" height="96" type="slime">
  <image source="slime.png" width="480" height="96" />
 </tile>
 <tile id="2" x="0" y="0" width="120" height="96" type="bee">
  <image source="bee.png" width="240" height="96" />
 </tile>
 <tile id="3" x="0" y="0" width="72" height="72" type="coin">
  <image source="coin.png" width="432" height="72" />
 </tile>
 <tile id="4" x="0" y="0" width="96" height="96" type="lever">
  <image source="lever.png" width="192" height="96" />
 </tile>
 <tile id="5" x="0" y="0" width="192" height="192" type="flag">
  <image source="flag.png" width="768" height="384" />
 </tile>
 <tile id="6" x="0" y="0" width="96" height="96" type="crate">
  <image source="crate.png" width="96" height="96" />
 </tile>
 <tile id="7" x="0" y="0" width="288" height="48" type="raft">
  <image source="raft.png" width="288" height="48" />
 </tile>
 <tile id="8" x="0" y="0" width="96" height="288" type="gate">
  <image source="gate.png" width="96" height="288" />
 </tile>
 <tile id="9" x="0" y="0" width="384" height="288" type="den">
  <image source="den.png" width="384" height="288" />
 </tile>
 <tile id="10" x="0" y="0" width="384" height="480">
  <image source="tree.png" width="384" height="480" />
 </tile>
 <tile id="11" x="0" y="0" width="192" height="96">
  <image source="bush.png" width="192" height="96" />
 </tile>
 <tile id="12" x="0" y="0" width="96" height="120" type="sign">
  <image source="sign.png" width="96" height="120" />
 </tile>
</tileset>
